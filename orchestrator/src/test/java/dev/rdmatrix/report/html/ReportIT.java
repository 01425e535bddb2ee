package dev.rdmatrix.report.html;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Uses the report as a reader does, in headless Chromium. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReportIT {
  private ChromeDriver browser;

  @BeforeAll
  void start() {
    var options =
        new ChromeOptions().setBinary(onPath("chromium", "chromium-browser", "google-chrome"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--window-size=1280,900");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            options);
    browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(20));
  }

  /** Given both programs, Selenium has no cause to download either. */
  private static File onPath(String... names) {
    return Stream.of(names)
        .flatMap(
            name ->
                Stream.of(System.getenv("PATH").split(":", -1))
                    .map(folder -> new File(folder, name)))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(
            () ->
                new AssertionError(
                    names[0] + " is not on PATH; install chromium and chromium-driver"));
  }

  @AfterAll
  void stop() {
    if (browser != null) {
      browser.quit();
    }
  }

  private WebElement find(String css) {
    return browser.findElement(By.cssSelector(css));
  }

  private WebElement press(Keys key) {
    browser.switchTo().activeElement().sendKeys(key);
    return browser.switchTo().activeElement();
  }

  @Test
  void aReaderFindsTheCauseByMouseAndKeyboard(@TempDir Path folder) throws IOException {
    browser.get(SampleRun.write(folder, 12, true).toUri().toString());
    assertThat(browser.getTitle()).isEqualTo("✕ Failed · mylib");
    assertThat(find("#failures").getText())
        .contains("all 4 cells with rdma-core < 50", "src/qp.c:88:3", SampleRun.MARKUP);
    assertThat(browser.findElements(By.tagName("script"))).hasSize(1);
    assertThat(find(".sides > :first-child").getRect().y)
        .isEqualTo(find(".sides > :last-child").getRect().y);
    assertThat(find("#benchmarks svg").getText()).contains("unfit for performance claims");

    find(".copy").click();
    find(".copy.used");
    assertThat(browser.executeScript("return getSelection().toString().trim()"))
        .isEqualTo("rdmatrix reproduce bundle.tar.gz");

    String before = find("body").getCssValue("background-color");
    find("#theme").click();
    assertThat(find("body").getCssValue("background-color")).isNotEqualTo(before);

    assertThat(press(Keys.TAB).getText()).isEqualTo("✕ failed");
    press(Keys.ARROW_RIGHT);
    press(Keys.ARROW_RIGHT);
    press(Keys.ARROW_DOWN);
    assertThat(press(Keys.ENTER).getText()).contains("ubuntu-12-50.0-gcc");
    WebElement log = find(".cell[open] a.file");
    assertThat(log.getDomProperty("href")).startsWith("file:").endsWith("/javascript%3Aok.log");

    find("#search").sendKeys("ubuntu clang");
    find("#trouble").click();
    assertThat(find("#shown").getText()).isEqualTo("1 of 12 cells");
  }

  @Test
  void fiveHundredCellsStaySmallAndCanBeLinkedTo(@TempDir Path folder) throws IOException {
    Path report = SampleRun.write(folder, 500, true);
    assertThat(Files.size(report)).isLessThan(5_000_000);
    browser.get(report.toUri() + "#cell-fedora-20-56.1-gcc");
    assertThat(browser.executeScript("return document.querySelectorAll('.tile').length"))
        .isEqualTo(500L);
    assertThat(find(".cell[open]").getText())
        .contains("fedora-20-56.1-gcc", "100 tests: 100 passed");
  }
}

"""The supervisor's protocol, timeouts and handling of processes."""
import os
import resource
import signal
import time
from pathlib import Path

from programs import PATIENCE_SECONDS, SCRATCH, ProgramTest


class SuperviseTest(ProgramTest):
    def supervise(self, script, timeout_ms=50_000, folder=SCRATCH, kind="script", **variables):
        # With cores forbidden, the supervisor does not search this machine for cores to remove.
        return self.start("supervise", "step", 0, 0, timeout_ms, folder, kind, RDMATRIX_SCRIPT=script,
                          RDMATRIX_LIMITS=f"{resource.RLIMIT_CORE}=0 {resource.RLIMIT_NOFILE}=99", **variables)

    def expect(self, process, ending, already_read=0):
        """Checks the last line and its count of bytes. Returns the output and the other lines."""
        out, errors = self.finish(process)
        *lines, last = errors.splitlines()
        self.assertEqual(last, f"end {ending} {already_read + len(out)}")
        return out, lines

    def await_true(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def stop_when_ready(self, script, ending):
        process = self.supervise(script, kind="server")
        self.assertEqual(process.stdout.readline(), b"ready\n")
        self.call("supervise", "step")
        self.expect(process, ending, len("ready\n"))

    def test_output_keeps_its_order_and_cannot_forge_the_result(self):
        out, lines = self.expect(self.supervise("echo a; echo 'end exit 0 2' >&2; printf b; exit 7"), "exit 7")
        self.assertEqual(out, "a\nend exit 0 2\nb")
        self.assertEqual(lines, ["started", "failed 7"])

    def test_large_output_is_whole(self):
        out, _ = self.expect(self.supervise("seq 300000"), "exit 0")
        self.assertTrue(out == "".join(f"{n}\n" for n in range(1, 300001)))

    def test_the_first_failure_ends_the_script(self):
        for script in "false; true", "false | true", "a=$(false; true)":
            with self.subTest(script):
                self.expect(self.supervise(script), "exit 1")

    def test_a_signal_differs_from_an_exit_code(self):
        self.expect(self.supervise("kill -KILL 0"), "signal 137")
        self.expect(self.supervise("exit 137"), "exit 137")

    def test_a_crash_says_why_it_has_no_backtrace(self):
        out, _ = self.expect(self.supervise("printf half; kill -SEGV $$"), "signal 139")
        self.assertEqual(out, "half\nrdmatrix: no backtrace: container.ulimits.core is 0; take it out\n")

    def test_sigterm_does_not_lose_the_result(self):
        self.expect(self.supervise("kill $PPID; exit 3"), "exit 3")

    def test_a_missing_folder_fails_the_script(self):
        out, _ = self.expect(self.supervise("true", folder=SCRATCH / "absent"), "exit 1")
        self.assertIn("cannot enter", out)

    def test_wrong_arguments_are_a_fault(self):
        _, errors = self.call("supervise", "step", 0, code=1)
        self.assertRegex(errors, "^fault cannot understand the arguments")

    def test_variables_and_limits_reach_the_script(self):
        script = 'echo "$A|${RDMATRIX_SET_A-}${RDMATRIX_SCRIPT-}|$(ulimit -n)"'
        out, _ = self.expect(self.supervise(script, RDMATRIX_SET_A="x=$y\nz"), "exit 0")
        self.assertEqual(out, "x=$y\nz||99\n")

    def test_exported_variables_come_back(self):
        _, lines = self.expect(self.supervise('printf "A=%03000d\\xff" 1 >"$RDMATRIX_ENV"'), "exit 0")
        exported = b"".join(bytes.fromhex(line[4:]) for line in lines if line.startswith("env "))
        self.assertEqual(exported, b"A=%03000d\xff" % 1)

    def test_exporting_too_much_is_a_fault(self):
        _, lines = self.expect(self.supervise('truncate -s 1048577 "$RDMATRIX_ENV"'), "exit 0")
        self.assertEqual(lines[-1], "fault cannot export more than 1 MiB in RDMATRIX_ENV")

    def test_hits_and_misses_of_old_and_new_ccache_are_counted(self):
        script = """printf '[x] Result: %s\\n' 'cache hit (preprocessed)' preprocessed_cache_hit \\
                    'cache miss' cache_miss cache_miss preprocessed_cache_miss >"$CCACHE_LOGFILE" """
        _, lines = self.expect(self.supervise(script, RDMATRIX_SET_CCACHE_DIR="/opt/rdmatrix/ccache/objects"), "exit 0")
        self.assertIn("ccache 2 3", lines)

    def test_a_timeout_kills_even_a_detached_process_that_ignores_sigterm(self):
        out, _ = self.expect(self.supervise("trap '' TERM; setsid sleep 100 & echo $!; wait", 1500), "timeout 0")
        self.assertFalse(Path("/proc", str(int(out))).exists())

    def test_a_timeout_holds_while_nobody_reads(self):
        process = self.supervise("echo $$ >pid; exec yes", 1500)
        pid = SCRATCH / "pid"
        self.await_true(lambda: pid.exists() and pid.read_text())
        self.await_true(lambda: not Path("/proc", pid.read_text().strip()).exists())
        self.expect(process, "timeout 0")

    def test_a_background_process_outlives_a_script(self):
        out, _ = self.expect(self.supervise("sleep 100 & echo $!"), "exit 0")
        self.addCleanup(os.kill, int(out), signal.SIGKILL)
        self.assertRegex(Path("/proc", out.strip(), "status").read_text(), r"State:\t[RSD]")

    def test_a_server_has_a_terminal_and_lasts_as_long_as_its_processes(self):
        script = "test -t 1; (while kill -0 $$ 2>/dev/null; do sleep 0.01; done; exit 5) &"
        self.expect(self.supervise(script, kind="server"), "exit 5")

    def test_a_server_that_obeys_a_stop_has_not_failed(self):
        self.stop_when_ready("echo ready; exec sleep 100", "stopped 0")

    def test_a_server_that_fails_while_stopping_has_failed(self):
        self.stop_when_ready("trap 'exit 9' TERM; echo ready; while :; do :; done", "stopped 9")

    def test_a_parent_that_is_slow_to_end_does_not_take_along_its_childs_failure(self):
        (SCRATCH / "child").write_text('trap "$END" TERM; echo ready; while :; do :; done')
        (SCRATCH / "parent").write_text("trap 'sleep 0.2; exit 0' TERM; $1 child & wait")
        # Shells and other programs are stopped at different times.
        (SCRATCH / "program").symlink_to("/bin/bash")
        for interpreter in "bash", "./program":
            for end, code in ("exit 9", 9), ("kill -SEGV $$", 139):
                with self.subTest(interpreter=interpreter, end=end):
                    self.stop_when_ready(f"END='{end}' exec {interpreter} parent {interpreter}", f"stopped {code}")

    def test_a_filter_does_not_hide_how_a_server_took_a_stop(self):
        (SCRATCH / "program").symlink_to("/bin/bash")
        for end, code in ("exit 9", 9), ("exit 0", 0):
            for pipeline in "%s | cat | tee log", "sleep 100 | %s":
                with self.subTest(end=end, pipeline=pipeline):
                    server = f"./program -c 'trap \"sleep 0.2; {end}\" TERM; echo ready; while :; do :; done'"
                    self.stop_when_ready(pipeline % server, f"stopped {code}")

    def test_stopping_an_unknown_name_fails(self):
        self.call("supervise", "absent", code=1)

    def test_an_overdue_script_is_suspended_until_it_is_stopped_and_has_still_timed_out(self):
        process = self.supervise("sleep 1000", timeout_ms=200, RDMATRIX_HOLD_MS="50000")
        self.assertEqual([process.stderr.readline(), process.stderr.readline()], [b"started\n", b"overdue\n"])
        self.call("supervise", "step")
        self.expect(process, "timeout 0")

    def test_a_daemon_outlives_a_child_that_fails_and_takes_all_with_it(self):
        process = self.supervise("/bin/bash -c (false&);sleep\t1000&echo\t$!;wait", kind="daemon")
        line = process.stdout.readline()
        self.call("supervise", "step")
        out, errors = self.finish(process)
        self.assertRegex(errors, r"end stopped \d+ \d+\n$")
        self.assertFalse(Path(f"/proc/{int(line)}").exists())

package dev.rdmatrix.it;

/** A newcomer's CMake project, whose one test passes only with an RDMA device. */
final class VerbsProject {
  private VerbsProject() {}

  static void writeTo(Project project) {
    project
        .write(
            "CMakeLists.txt",
            """
            cmake_minimum_required(VERSION 3.16)
            project(newcomer C)
            add_executable(loopback-test main.c)
            target_link_libraries(loopback-test ibverbs)
            enable_testing()
            add_test(NAME loopback COMMAND loopback-test)
            """)
        .write(
            "main.c",
            """
            #include <infiniband/verbs.h>
            int main(void) {
              struct ibv_device **devices = ibv_get_device_list(0);
              return !(devices && devices[0] && ibv_open_device(devices[0]));
            }
            """);
  }
}

<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="stored" tests="3" failures="2" errors="0" skipped="0">
<testsuite name="debian-12" tests="3" failures="2" errors="0" skipped="0">
  <testcase classname="debian-12" name="build" time="0.100"></testcase>
  <testcase classname="debian-12" name="unit" time="0.051"><failure message="1 of 1 tests failed: sum">&lt;testsuite&gt;&lt;testcase name='sum'&gt;&lt;failure/&gt;&lt;/testcase&gt;&lt;/testsuite&gt;</failure></testcase>
  <testcase classname="debian-12.unit" name="sum" time="0.000"><failure message=""></failure></testcase></testsuite></testsuites>

<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="stored" tests="13" failures="3" errors="0" skipped="4">
<testsuite name="debian-12" tests="6" failures="2" errors="0" skipped="3">
  <testcase classname="debian-12" name="build" time="0.620"></testcase>
  <testcase classname="debian-12" name="unit" time="0.278"><failure message="1 of 1 tests failed: sum">&lt;testsuite&gt;&lt;testcase name='sum'&gt;&lt;failure/&gt;&lt;/testcase&gt;&lt;/testsuite&gt;</failure></testcase>
  <testcase classname="debian-12.unit" name="sum" time="0.000"><failure message=""></failure></testcase>
  <testcase classname="debian-12" name="race" time="0.000"><skipped message="&quot;unit&quot; did not pass"></skipped></testcase>
  <testcase classname="debian-12" name="ping" time="0.000"><skipped message="&quot;unit&quot; did not pass"></skipped></testcase>
  <testcase classname="debian-12" name="table" time="0.000"><skipped message="&quot;unit&quot; did not pass"></skipped></testcase></testsuite>
<testsuite name="debian-13" tests="6" failures="0" errors="0" skipped="1">
  <testcase classname="debian-13" name="build" time="0.500"></testcase>
  <testcase classname="debian-13" name="unit" time="0.240"></testcase>
  <testcase classname="debian-13.unit" name="sum" time="0.000"><skipped message="known failure: 2 + 2 is not 5"></skipped></testcase>
  <testcase classname="debian-13" name="race" time="0.185"></testcase>
  <testcase classname="debian-13" name="ping" time="4.546"></testcase>
  <testcase classname="debian-13" name="table" time="0.160"></testcase></testsuite>
<testsuite name="(cover)" tests="1" failures="1" errors="0" skipped="0">
  <testcase classname="cover" name="flush" time="0.000"><failure message="not tested both on and off"></failure></testcase></testsuite></testsuites>

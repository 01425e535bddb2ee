#include <stdio.h>

int main(void)
{
	printf("<testsuite><testcase name='sum'>%s</testcase></testsuite>\n", 2 + 2 == 5 ? "" : "<failure/>");
}

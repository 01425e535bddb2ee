#ifndef SUPERVISE_H
#define SUPERVISE_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#define STATE "/tmp/.rdmatrix"

/* Signals the descendants of this process, and returns how many there were. */
int signal_descendants(int signal, bool shells_too);

/* How often the kernel has killed a process of this container for memory. */
long memory_kills(void);

/* Becomes the user and the group of this id, keeping the capabilities in the mask. 0 on success. */
int become_user(uid_t id, unsigned long long capabilities);

/* Sets a soft limit, as far as the hard one allows. */
void set_soft_limit(int resource, rlim_t wanted);

/* Whether RDMATRIX_LIMITS, which holds the user's own soft limits, has one for this resource. */
bool find_limit(int resource, long long *wanted);

/* Takes all the locked memory that is allowed, and then the soft limits in RDMATRIX_LIMITS. */
void set_limits(void);

/* Gives this process the script's environment. */
void adopt_variables(const char *env_file);

/* Prints the file's content on stderr. */
void report_handed_on(const char *env_file);

/* Has ccache write to this file, if it uses our cache. */
void start_ccache_log(const char *path);

/* Prints on stderr what the file says of hits and misses, and removes it. */
void report_ccache_log(const char *path);

#endif

// Runs a command with its output discarded, and prints its seconds, its peak kilobytes and its CPU seconds.
// A child inherits its parent's peak, so Python cannot measure a small process by itself.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char** argv) {
  struct timespec start, end;
  struct rusage usage;
  int status;
  if (argc < 2) return 2;
  clock_gettime(CLOCK_MONOTONIC, &start);
  if (fork() == 0) {
    if (freopen("/dev/null", "w", stdout)) execvp(argv[1], argv + 1);
    return 127;
  }
  if (wait4(-1, &status, 0, &usage) < 0) return 2;
  clock_gettime(CLOCK_MONOTONIC, &end);
  const struct timeval user = usage.ru_utime, system = usage.ru_stime;
  printf("%.6f %ld %.6f\n", end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec), usage.ru_maxrss,
         user.tv_sec + system.tv_sec + 1e-6 * (user.tv_usec + system.tv_usec));
  return status != 0;
}

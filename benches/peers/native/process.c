// Runs a command with its output discarded, and prints its seconds and peak kilobytes.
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
  printf("%.6f %ld\n", end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec), usage.ru_maxrss);
  return status != 0;
}

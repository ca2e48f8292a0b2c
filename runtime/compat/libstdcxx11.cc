// GCC 12's headers call two functions that EL9's libstdc++, from GCC 11, lacks or versions
// differently. A hidden copy in each binary keeps the runtime loadable there.
#include <pthread.h>

#include <condition_variable>
#include <cstdio>
#include <cstdlib>

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 12

#define STANDS_IN_FOR(mangled_name) __asm__(mangled_name) __attribute__((visibility("hidden")))

[[noreturn]] void AssertFail(const char* file, int line, const char* function, const char* condition)
    STANDS_IN_FOR("_ZSt21__glibcxx_assert_failPKciS0_S0_");

void AssertFail(const char* file, int line, const char* function, const char* condition) {
  if (file != nullptr) std::fprintf(stderr, "%s:%d: %s: failed: %s\n", file, line, function, condition);
  std::abort();
}

void Wait(std::condition_variable* self, std::unique_lock<std::mutex>& lock)
    STANDS_IN_FOR("_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE");

void Wait(std::condition_variable* self, std::unique_lock<std::mutex>& lock) {
  pthread_cond_wait(self->native_handle(), lock.mutex()->native_handle());
}

#endif

// Detects the thread that must not use OpenMP after fork().
//
// GCC's OpenMP runtime keeps a pool of workers for each thread that has run a parallel region. A forked child
// inherits the record of that pool but not the workers, so its next parallel region deadlocks. The pool may
// belong to the host program, so the guard cannot depend on whether this library has started threads.
#pragma once

#if defined(_OPENMP) && __has_include(<pthread.h>) && !defined(_WIN32)
#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace halfspace::detail {

/// True in a child process, for the thread that called fork() in a multithreaded parent. Threads that the
/// child starts get pools of their own.
inline thread_local bool has_stale_thread_pool = false;

/// Recorded before fork(), because the C library may reset its own flag in the child.
inline thread_local bool was_multithreaded_at_fork = true;

/// The handlers are registered when the program or shared library is loaded.
inline const int fork_handler_status = pthread_atfork(
    [] {
#if __has_include(<sys/single_threaded.h>)
      was_multithreaded_at_fork = __libc_single_threaded == 0;
#endif
    },
    nullptr, [] { has_stale_thread_pool |= was_multithreaded_at_fork; });

}  // namespace halfspace::detail

#else

namespace halfspace::detail {
inline constexpr bool has_stale_thread_pool = false;
}  // namespace halfspace::detail

#endif

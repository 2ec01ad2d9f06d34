/* All that the public headers need from a compiler beyond C17 and C++11. */
#ifndef VARVE_COMPILER_H
#define VARVE_COMPILER_H

/* Only a definition is exported, and a function needs no dllimport. So one form serves the
 * libraries, their hosts and plugins, however they are linked. */
#ifdef _WIN32
#define VARVE_EXPORT __declspec(dllexport)
#else
#define VARVE_EXPORT __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
#define VARVE_API extern "C" VARVE_EXPORT
#else
#define VARVE_API extern VARVE_EXPORT
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define VARVE_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__) || defined(__clang__)
#define VARVE_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define VARVE_PRINTF(text, first)
#endif

/* MSVC has __typeof__ in C from 19.39. In C++, decltype cannot take a type's name. */
#if defined(_MSC_VER) && !defined(__clang__) && defined(__cplusplus)
#define VARVE_TYPEOF(expression) expression
#else
#define VARVE_TYPEOF(expression) __typeof__(expression)
#endif

#endif

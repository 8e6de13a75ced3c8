/* The real cpu plugin, behind slots that can be made to fail. */
#ifndef TESTS_FAULTS_UNRELIABLE_H
#define TESTS_FAULTS_UNRELIABLE_H

#include "tests/core/mock.h"

/* Hides the installed plugin from later contexts. Of the result, only calls_until_fault counts. */
mock *add_unreliable_cpu(void);

#endif

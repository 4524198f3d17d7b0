/* A count or size as people type it in an option. */
#ifndef SY_PROTOCOL_BASE_QUANTITY_H
#define SY_PROTOCOL_BASE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Digits, and then perhaps k, M or G for thousands, or KiB, MiB or GiB for 1,024s. One that is too
 * large reads as UINT64_MAX. */
bool sy_quantity_read(const char *text, uint64_t *value);

#endif

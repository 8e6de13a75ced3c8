/* The header of a NumPy .npy file, versions 1 to 3. */
#ifndef API_FORMATS_NPY_HEADER_H
#define API_FORMATS_NPY_HEADER_H

#include "api/formats/array.h"

#define NPY_MAGIC "\x93NUMPY"

typedef struct npy_header {
    char kind; /* NumPy's letter: b, i, u, f, c, or V for records and opaque bytes. */
    size_t item_bytes;
    bool big_endian; /* For a record: in any field. */
    bool fortran_order;
    shape shape;
    const char *fields; /* A record's description, within the file; otherwise NULL. */
    size_t fields_bytes;
    size_t data_offset;
} npy_header;

/* Also checks that the rest of the file is exactly the data that the header announces. */
bool npy_header_parse(const block *file, npy_header *header, report *outcome);

#endif

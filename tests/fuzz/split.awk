# Cuts OpenCL C files into small sources in the folder `to`: one for each kernel, with all above it
# that is no kernel. An #include of a file beside it is replaced by that file.
FNR == 1 { shared = ""; kernel = "" }
/^#include "/ {
    header = FILENAME
    sub(/[^\/]*$/, "", header)
    header = header substr($2, 2, length($2) - 2)
    while ((getline line < header) > 0)
        shared = shared line "\n"
    close(header)
    next
}
/^ *(\/\*.*\*\/)?$/ { next }
kernel == "" && !/^(__)?kernel / { shared = shared $0 "\n"; next }
{ kernel = kernel $0 "\n" }
/^}/ || /^(__)?kernel .*}$/ {
    path = to "/" ++count ".cl"
    printf "%s%s", shared, kernel > path
    close(path)
    kernel = ""
}

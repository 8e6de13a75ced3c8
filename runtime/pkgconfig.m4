# WEFT_PKGCONFIG_FOLDERS sets the folders of weft.pc. They start from that file's own place, so an
# installed tree may be moved. /usr never is, and stays plain so that pkg-config drops its flags.
AC_DEFUN([WEFT_PKGCONFIG_FOLDERS], [
weft_expand() (
    test "$prefix" != NONE || prefix=$ac_default_prefix
    test "$exec_prefix" != NONE || exec_prefix=$prefix
    folder=$[]1
    for round in 1 2 3; do eval "folder=\"$folder\""; done
    AS_ECHO(["$folder"])
)
weft_prefix=$(weft_expand '${prefix}')
weft_from_prefix() (
    folder=$(weft_expand "$[]1")
    AS_CASE([$folder], ["$weft_prefix"/*], [folder='${prefix}'${folder[#]"$weft_prefix"}])
    AS_ECHO(["$folder"])
)
pc_prefix=$(weft_from_prefix "$pkgconfigdir")
AS_CASE([$weft_prefix:$pc_prefix],
        [/usr:* | *:/*], [pc_prefix=$weft_prefix],
        [pc_prefix=$(AS_ECHO(["$pc_prefix"]) | sed 's,/[[^/]][[^/]]*,/..,g; s,prefix,pcfiledir,')])
AC_SUBST([pc_prefix])
AC_SUBST([pc_bindir], [$(weft_from_prefix "$bindir")])
AC_SUBST([pc_libdir], [$(weft_from_prefix "$libdir")])
AC_SUBST([pc_includedir], [$(weft_from_prefix "$includedir")])
])

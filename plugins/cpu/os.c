/* Its contents are now in platform/. */

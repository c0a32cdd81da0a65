exports_files(["tac.bzl"])

exports_files([
    "extensions.bzl",
    "tac.bzl",
])

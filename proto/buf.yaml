version: v2
modules:
  - path: .
lint:
  use: [STANDARD]
  # These describe other programs' formats.
  ignore: [bazel, litert]
  ignore_only:
    # TAC's filter files spell out these names.
    ENUM_VALUE_PREFIX: [tac/v1/filters.proto]
    ENUM_ZERO_VALUE_SUFFIX: [tac/v1/filters.proto]

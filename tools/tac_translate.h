#pragma once

namespace tac {

/// The program tac-translate. Returns its exit status.
int translateMain(int argc, char **argv);

} // namespace tac

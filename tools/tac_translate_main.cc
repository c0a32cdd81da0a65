#include "tools/tac_translate.h"

int main(int argc, char **argv) { return tac::translateMain(argc, argv); }

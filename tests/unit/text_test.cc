#include "support/text.h"

#include <gtest/gtest.h>

namespace tac {
namespace {

TEST(Text, PrintableKeepsUtf8AndEscapesTheRest) {
  EXPECT_EQ(printable("größe/层"), "größe/层");
  EXPECT_EQ(printable("a\n\x1b[0m\xff\xc2\x9b"), R"(a\x0A\x1B[0m\xFF\xC2\x9B)");
}

TEST(Text, UniqueNamesNeverRepeat) {
  UniqueNames names;
  EXPECT_EQ(names.claim("x_1"), "x_1");
  EXPECT_EQ(names.claim("x"), "x");
  EXPECT_EQ(names.claim("x"), "x_2");
}

} // namespace
} // namespace tac

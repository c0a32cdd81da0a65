# Script behind tac_embed: turns FILES into C++ initializers in OUTPUT.
set(text "")
foreach(path IN LISTS FILES)
  cmake_path(GET path STEM stem)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND text "{\"${stem}\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}")

# Part of the partitioner: it reads a Placement, and a job calls it.
target_sources(tac_partitioner PRIVATE
  choices.cc explain.cc fixes.cc followers.cc layout.cc losses.cc overflow.cc sensitivity.cc
  sources.cc trials.cc)

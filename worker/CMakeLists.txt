add_library(tac_worker
  channel.cc local_jobs.cc progress_guard.cc records.cc sandbox.cc scratch_file.cc task.cc worker.cc
  worker_main.cc worker_pool.cc)
target_link_libraries(tac_worker PUBLIC tac_partitioner PRIVATE deps::seccomp)
tac_use_precompiled_headers(tac_worker)

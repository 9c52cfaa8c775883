add_fa3_library(FA3DeviceInterpreter
  Agent.cpp
  AppendOp.cpp
  Array.cpp
  AsyncOps.cpp
  AttnOps.cpp
  Barriers.cpp
  ElementwiseOps.cpp
  Interpreter.cpp
  MergeAndJoinOps.cpp
  Scheduler.cpp
  SharedMemory.cpp
  SharedMemoryOps.cpp
  Tensor.cpp
  TensorOps.cpp
  TileOps.cpp
  Windows.cpp
  LINKS FA3AsyncIR FA3AttnIR FA3KernelIR)

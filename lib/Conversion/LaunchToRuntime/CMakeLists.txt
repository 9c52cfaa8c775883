add_fa3_library(FA3LaunchToRuntime
  LaunchToRuntime.cpp
  RuntimeCalls.cpp
  LINKS FA3TargetProgram)

// What the emulator's libraries need from the compiler to stand in for NVIDIA's.
#pragma once

#ifdef _WIN32
#define CUWELD_EXPORT extern "C" __declspec(dllexport)
#else
#define CUWELD_EXPORT extern "C" __attribute__((visibility("default")))
#endif

#ifdef _MSC_VER
extern "C" void* _ReturnAddress();
#pragma intrinsic(_ReturnAddress)
#define CUWELD_RETURN_ADDRESS() static_cast<const char*>(_ReturnAddress())
#else
#define CUWELD_RETURN_ADDRESS() static_cast<const char*>(__builtin_return_address(0))
#endif

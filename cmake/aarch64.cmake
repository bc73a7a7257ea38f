# The toolchain of tools/build-aarch64, which unpacks Debian's arm64 libraries into the build folder.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)

cmake_path(SET CMAKE_FIND_ROOT_PATH NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build-aarch64/sysroot)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_FIND_ROOT_PATH})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_FIND_ROOT_PATH}/usr/lib/aarch64-linux-gnu/pkgconfig)

# The build runs programs that it made. Static ones need no arm64 loader.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64)
# The cross compiler's own glibc gets no security updates, so the one of Debian's arm64 port is linked.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -B${CMAKE_FIND_ROOT_PATH}/usr/lib/aarch64-linux-gnu")

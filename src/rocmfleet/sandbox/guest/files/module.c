/* All that modinfo and depmod read of a kernel module. It is never loaded. */
#if defined(NEWEST_KERNEL) && KERNEL_SERIES > NEWEST_KERNEL
#error "this kernel's interfaces are newer than the driver"
#endif

#define INFO(name, text) \
    static const char name[] __attribute__((section(".modinfo"), used, aligned(1))) = #name "=" text

INFO(name, "amdgpu");
INFO(srcversion, SOURCE);
#ifdef VERSION
INFO(version, VERSION);
#endif

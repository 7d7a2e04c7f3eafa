// On the HIP route, HIP's libraries read the wavefront's real width. See ported/properties.h.
#pragma GCC system_header

// clang-format off
DCUFORGE_KEEP(dcuforge_properties) DCUFORGE_KEEP(dcuforge_attribute)
// clang-format on

#ifdef DCUFORGE_HIP_VIEW
#define dcuforge_properties dcuforge_hips_properties
#define dcuforge_attribute dcuforge_hips_attribute
#endif

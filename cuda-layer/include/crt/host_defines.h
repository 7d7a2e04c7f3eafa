// The newer place of this header.
#include <host_defines.h>

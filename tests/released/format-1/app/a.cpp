#ifndef LAB_SHIM
#error needs a shim
#elif !defined(LAB_FLAG)
#error needs a flag
#elif !__has_include(<found.h>)
#error needs a variable
#else
#error needs an edit
#endif

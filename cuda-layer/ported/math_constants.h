// hipify may leave this name as it is.
#pragma once
#include "../include/math_constants.h"

#include "ao/ssao.glsl"

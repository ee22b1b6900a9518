// The steps of a formula, on dual numbers: a value in w, with its gradient in xyz. Each function applies the chain rule,
// so a formula's gradient is exact. They are the twins of `Unary`, `Binary` and `Field` in `src/formula/tape.rs`.
#include "lib/cells.glsl"
#include "lib/math.glsl"

const float DUAL_SMALLEST = 1.0 / FORMULA_LARGEST;
// At a pole or a square root's zero the slope is infinite. It is taken from this far away instead.
const float DUAL_NEAREST = 1e-9;

vec4 dual_constant(float value) {
    return vec4(0.0, 0.0, 0.0, value);
}

// A function of `x`, given its value and its slope there.
vec4 chained(vec4 x, float value, float slope) {
    return vec4(x.xyz * slope, value);
}

vec4 dual_abs(vec4 x) {
    return x.w < 0.0 ? -x : x;
}

vec4 dual_floor(vec4 x) {
    return dual_constant(floor(x.w));
}

vec4 dual_fract(vec4 x) {
    return vec4(x.xyz, fract(x.w));
}

vec4 dual_square(vec4 x) {
    return chained(x, x.w * x.w, 2.0 * x.w);
}

vec4 dual_sqrt(vec4 x) {
    return chained(x, sqrt(max(x.w, 0.0)), x.w > 0.0 ? 0.5 * inversesqrt(max(x.w, DUAL_NEAREST)) : 0.0);
}

vec4 dual_reciprocal(vec4 x) {
    return chained(x, (x.w < 0.0 ? -1.0 : 1.0) / max(abs(x.w), DUAL_SMALLEST), -1.0 / square(max(abs(x.w), DUAL_NEAREST)));
}

vec4 dual_sin(vec4 x) {
    return chained(x, small_sine(x.w), cos(x.w));
}

vec4 dual_cos(vec4 x) {
    return chained(x, cos(x.w), -sin(x.w));
}

vec4 dual_exp(vec4 x) {
    float value = exp(clamp(x.w, -87.0, FORMULA_MAX_EXPONENT));
    return chained(x, value, x.w < FORMULA_MAX_EXPONENT ? value : 0.0);
}

vec4 dual_log(vec4 x) {
    return chained(x, log(max(x.w, DUAL_SMALLEST)), x.w > 0.0 ? 1.0 / max(x.w, DUAL_NEAREST) : 0.0);
}

vec4 dual_tanh(vec4 x) {
    // Some drivers give NaN for a large argument.
    float value = tanh(clamp(x.w, -10.0, 10.0));
    return chained(x, value, 1.0 - value * value);
}

vec4 dual_smooth(vec4 x) {
    float t = saturate(x.w);
    return chained(x, t * t * (3.0 - 2.0 * t), 6.0 * t * (1.0 - t));
}

vec4 dual_add(vec4 a, vec4 b) {
    return a + b;
}

vec4 dual_multiply(vec4 a, vec4 b) {
    return vec4(a.xyz * b.w + b.xyz * a.w, a.w * b.w);
}

vec4 dual_min(vec4 a, vec4 b) {
    return b.w < a.w ? b : a;
}

vec4 dual_max(vec4 a, vec4 b) {
    return b.w > a.w ? b : a;
}

vec4 dual_less(vec4 a, vec4 b) {
    return dual_constant(float(a.w < b.w));
}

vec4 dual_hypot(vec4 a, vec4 b) {
    float value = length(vec2(a.w, b.w));
    return vec4((a.xyz * a.w + b.xyz * b.w) / max(value, DUAL_NEAREST), value);
}

vec4 dual_angle(vec4 y, vec4 x) {
    return vec4((y.xyz * x.w - x.xyz * y.w) / max(x.w * x.w + y.w * y.w, square(DUAL_NEAREST)), exact_atan(y.w, x.w));
}

vec4 dual_select(vec4 condition, vec4 then, vec4 otherwise) {
    return condition.w != 0.0 ? then : otherwise;
}

vec3 place_in_field(vec4 x, vec4 y, vec4 z) {
    return clamp(vec3(x.w, y.w, z.w), -FORMULA_FIELD_REACH, FORMULA_FIELD_REACH);
}

vec4 dual_noise(vec4 x, vec4 y, vec4 z) {
    vec4 noise = FORMULA_NOISE_GAIN * simplex(place_in_field(x, y, z), 0u);
    return vec4(mat3(x.xyz, y.xyz, z.xyz) * noise.xyz, 0.5 + noise.w);
}

vec4 dual_cells(vec4 x, vec4 y, vec4 z) {
    vec4 squared = squared_cell_distance(place_in_field(x, y, z), 0u);
    return dual_sqrt(vec4(mat3(x.xyz, y.xyz, z.xyz) * squared.xyz, squared.w));
}

// The nearer of a known jump and the one at which `gap` passes 0. Each is a direction along the surface in xyz, and a
// distance in w, which comes from one step of Newton's method.
vec4 nearer_jump(vec4 known, vec4 gap, vec3 normal) {
    vec3 gradient = gap.xyz - normal * dot(gap.xyz, normal);
    float slope = length(gradient);
    return abs(gap.w) < known.w * slope ? vec4(gradient * (gap.w < 0.0 ? 1.0 : -1.0), abs(gap.w)) / slope : known;
}

// A formula's value, clamped to its limits. Where it is not finite, it is the midlevel.
vec4 limited(vec4 value, vec2 limits, float midlevel) {
    // These comparisons fail for NaN too.
    bool is_finite = abs(value.w) < FORMULA_LARGEST;
    float height = is_finite ? clamp(value.w, limits.x, limits.y) : midlevel;
    return vec4(height == value.w && dot(value.xyz, value.xyz) < FORMULA_LARGEST ? value.xyz : vec3(0.0), height);
}

// The mean of the values on both sides of a jump, by how near the jump is. It makes a ramp of this half-width.
vec4 across_jump(vec4 here, vec4 beyond, vec4 jump, float reach) {
    vec4 share = dual_smooth(vec4(-jump.xyz, reach + jump.w) / (2.0 * reach));
    return beyond + dual_multiply(here - beyond, share);
}

#define JUMPS_AT_ZERO(gap) jump = nearer_jump(jump, gap, point.direction)

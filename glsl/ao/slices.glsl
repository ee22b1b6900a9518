// The slices into which GTAO cuts the hemisphere. They all contain one axis, from which every point that can occlude is
// in sight: the view direction for the screen, and straight up for a height field.
#include "lib/math.glsl"

// One side of a slice. Angles are measured from the axis toward `across`.
struct HalfSlice {
    vec3 axis;
    vec3 across;
    vec3 tangent;
    vec3 normal;
    // The angle and the length of the normal's projection into the slice.
    float normal_angle;
    float normal_length;
};

// Side `index` of `count`, which are turned by a random direction. `facing` is the normal, leaning toward the axis if it
// faced away from it.
HalfSlice half_slice(vec3 axis, vec3 normal, vec3 facing, vec2 random, int index, int count) {
    float turn = (atan(random.y, random.x) + TAU * float(index)) / float(count);
    vec3 across = basis_around(axis) * vec3(cos(turn), sin(turn), 0.0);
    vec2 in_slice = vec2(dot(facing, axis), dot(facing, across));
    vec3 tangent = normalize(across * in_slice.x - axis * in_slice.y);
    return HalfSlice(axis, across, tangent, normal, atan(in_slice.y, in_slice.x), length(in_slice));
}

// The cosine-weighted solid angle from the axis to an angle.
float weight_to(HalfSlice side, float angle) {
    return side.normal_length * 0.25
        * (cos(side.normal_angle) - cos(2.0 * angle - side.normal_angle) + 2.0 * angle * sin(side.normal_angle));
}

vec3 direction_at(HalfSlice side, float angle) {
    return side.axis * cos(angle) + side.across * sin(angle);
}

// The angle at which the slice meets the tangent plane.
float tangent_angle(HalfSlice side) {
    return side.normal_angle + PI / 2.0;
}

// What lies between an angle and the tangent plane: its weight in w, and its direction times that weight in xyz.
vec4 occluded_past(HalfSlice side, float angle) {
    float tangent = tangent_angle(side);
    return (weight_to(side, tangent) - weight_to(side, angle)) * vec4(direction_at(side, 0.5 * (angle + tangent)), 1.0);
}

// Where a line from a point inside the radius leaves it.
vec3 leaving(vec3 inside, vec3 run, float radius) {
    float a = dot(run, run), b = dot(inside, run);
    return inside + run * (sqrt(b * b + a * (radius * radius - dot(inside, inside))) - b) / a;
}

// SSAO as textbooks teach it. Random points fill the hemisphere round the normal, and each is projected onto the screen.
// If the surface that is seen there lies in front of the point, the point is taken to be inside the object.
#include "ao/common.glsl"

// Point `index` of the kernel, in a hemisphere of radius 1 round +Z.
vec3 kernel_point(int index, float shift) {
    // The fractional parts of these steps' multiples spread evenly (Roberts's R2 sequence).
    vec2 random = fract(vec2(0.7548777, 0.5698403) * float(index) + vec2(0.0, shift));
    vec3 direction = vec3(sqrt(random.y) * vec2(cos(TAU * random.x), sin(TAU * random.x)), sqrt(1.0 - random.y));
    // More points lie near the centre, since near occluders hide more of the sky.
    return direction * mix(0.1, 1.0, square((float(index) + shift) / float(AO_SAMPLES)));
}

void run(ivec2 pixel) {
    vec3 position = position_at(pixel);
    if (!is_surface(position)) {
        write_occlusion(vec4(1.0, 0.0, 0.0, 0.0));
        return;
    }
    vec3 normal = normalize(texelFetch(normal_buffer, pixel, 0).xyz), random = random_at(pixel);
    // Each pixel turns the kernel about its normal by a random angle, which trades bands for noise.
    mat3 turn = mat3(vec3(random.xy, 0.0), vec3(-random.y, random.x, 0.0), vec3(0.0, 0.0, 1.0));
    mat3 view_from_kernel = basis_around(normal) * turn;
    float radius = radius_at(-position.z), occlusion = 0.0;
    Facet facet = facet_at(pixel, position);
    for (int index = 0; index < AO_SAMPLES; ++index) {
        vec3 point = position + radius * (view_from_kernel * kernel_point(index, random.z));
        vec2 place = place_of(point);
        vec3 seen = position_at(pixel_at(place));
        bool is_inside = is_surface(seen) && seen.z > point.z + frame.ao_bias * radius;
        // The range check: a surface far in front of the pixel is too far away to occlude it.
        float in_range = smoothstep(0.0, 1.0, radius / max(abs(position.z - seen.z), 1e-20));
        float occludes = is_inside ? in_range * above_facet(facet, pixel_at(place), seen) : 0.0;
        show_sample(place, occludes);
        occlusion += occludes;
    }
    write_occlusion(vec4(1.0 - occlusion / float(AO_SAMPLES), -position.z, 0.0, 0.0));
}

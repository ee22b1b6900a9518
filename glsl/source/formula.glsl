// Height from a formula: the twin of `src/surface/source/formula/`. `SOURCE_STATEMENTS` is the formula itself, as
// `src/formula/glsl.rs` writes it.
#include "lib/dual.glsl"
#include "surface/seam.glsl"

// Keeps `p` and `uv` just inside their ranges. `domain.rs` says why.
void source_clamp(inout vec4 inputs[11]) {
    for (int axis = 0; axis < 3; ++axis) {
        inputs[axis].w = clamp(inputs[axis].w, source_positions[0][axis], source_positions[1][axis]);
    }
    for (int axis = 0; axis < 2; ++axis) {
        inputs[6 + axis].w = clamp(inputs[6 + axis].w, source_uvs[0][axis], source_uvs[1][axis]);
    }
}

Relief source_relief(SurfacePoint point, bool with_gradient) {
#if SOURCE_HAS_SEAMS
    // Both sides of a seam must read the same UVs on it, or the surface would crack.
    uvec4 triangle = texelFetch(base_triangles, point.triangle);
    if (triangle.w != NO_SEAM && !point.is_outside_triangle) {
        defer_to_owner(point, triangle);
    }
#endif
    // The formula sees the axes of the model's file. The gradient of each is a row of the turn into them.
    vec3 p = source_file_axes * point.position + source_file_origin, n = source_file_axes * point.direction;
    mat3 of_p = transpose(source_file_axes), of_n = transpose(source_file_axes * point.turning);
    Lookup place = projection_lookup(point, 0);
    // In the order of `Input` in `src/formula/tape.rs`. A formula's v runs up the map.
    vec4 inputs[11] = vec4[](vec4(of_p[0], p.x), vec4(of_p[1], p.y), vec4(of_p[2], p.z),
                             vec4(of_n[0], n.x), vec4(of_n[1], n.y), vec4(of_n[2], n.z),
                             vec4(place.gradients[0], place.uv.x), vec4(-place.gradients[1], 1.0 - place.uv.y),
                             dual_constant(source_time), height_under * (frame.amount * source_length_unit),
                             dual_constant(source_midlevel));
    vec4 parameters[4] = source_parameters;
    float reach = FORMULA_JUMP_REACH * point.footprint;
    vec4 result, jump = vec4(0.0, 0.0, 0.0, reach);
#if SOURCE_CAN_JUMP
    // Near a jump, the formula is evaluated again at the point's mirror image. `jumps.rs` says why. The two share a loop,
    // so that its code is there only once.
    vec4 here = vec4(0.0), nearest = jump;
    for (int side = 0; side < ROLLED(2); ++side) {
        source_clamp(inputs);
        SOURCE_STATEMENTS
        result = limited(result, source_limits, source_midlevel);
        if (side == 1) {
            result = across_jump(here, result, nearest, reach);
        } else if (jump.w == reach) {
            break;
        }
        here = result;
        nearest = jump;
        for (int index = 0; index < inputs.length(); ++index) {
            inputs[index].w += dot(inputs[index].xyz, jump.xyz) * (2.0 * jump.w + 0.01 * reach);
        }
    }
#else
    source_clamp(inputs);
    SOURCE_STATEMENTS
    result = limited(result, source_limits, source_midlevel);
#endif
    return relief_of_height(result);
}

// A mask that fades one layer out toward the faces that it keeps: the twin of `src/surface/source/kept.rs`.
// `source_first_row` and `source_column` say where its distances lie in `base_margins`.

Relief source_relief(SurfacePoint point, bool with_gradient) {
    ivec3 rows = source_first_row + ivec3(texelFetch(base_triangles, point.triangle).xyz);
    vec3 distances = vec3(texelFetch(base_margins, rows.x)[source_column], texelFetch(base_margins, rows.y)[source_column],
                          texelFetch(base_margins, rows.z)[source_column]);
    precise float distance = BLEND(distances.x, distances.y, distances.z, point.weights);
    point.margins[TO_KEPT_FACE] = distance;
    point.margin_gradients[TO_KEPT_FACE] = point.weight_gradients * distances;
    return relief_of_height(fade_toward(point, TO_KEPT_FACE, source_band));
}

// Flat water over the ground that lies below it.

// How much of a pixel it covers, so that the coast does not shimmer.
float wet_share(Site site, Relief relief) {
    float rise = abs(frame.amount) * length(relief.height.xyz) * site.footprint;
    return saturate(0.5 + (frame.sea - ground_offset_for(relief.height.w)) / max(1.5 * rise, 1e-20));
}

// The ground shows through the shallows, and loses its red first.
Look under_water(Look ground, float height, float wet) {
    float depth = max(frame.sea - ground_offset_for(height), 0.0) / abs(frame.amount * (frame.usual_heights.y - frame.usual_heights.x));
    vec3 scattered = mix(vec3(0.002, 0.014, 0.05), vec3(0.004, 0.075, 0.13), exp(-9.0 * depth));
    vec3 color = mix(scattered, ground.color * vec3(0.45, 0.72, 0.75), exp(-depth * vec3(260.0, 70.0, 55.0)));
    return Look(mix(ground.color, color, wet), mix(ground.orm, vec3(1.0, 0.35, 0.0), wet), ground.slope * (1.0 - wet));
}

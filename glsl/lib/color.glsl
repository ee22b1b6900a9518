// Colour spaces and dithering.

const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

vec3 encode_srgb(vec3 linear) {
    return mix(12.92 * linear, 1.055 * pow(max(linear, 1e-8), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

vec3 decode_srgb(vec3 encoded) {
    return mix(encoded / 12.92, pow((max(encoded, 0.0) + 0.055) / 1.055, vec3(2.4)), step(0.04045, encoded));
}

// A heat map that runs from blue at 0 through green and yellow to red at 1.
vec3 heat(float value) {
    return 0.52 + 0.42 * cos(4.6 * clamp(value, 0.0, 1.0) - vec3(4.3, 2.2, 0.2));
}

// Noise that is one 8-bit step wide, spread evenly over the pixels by the R2 sequence (Roberts 2018).
float dither_at(ivec2 pixel) {
    return (fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))) - 0.5) / 255.0;
}

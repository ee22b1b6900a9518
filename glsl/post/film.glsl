// Writes a finished pixel, whose colour is linear and premultiplied.
#include "lib/color.glsl"

void develop(vec4 color, ivec2 pixel, bool is_covered) {
    // Noise of under one 8-bit step hides bands on smooth slopes.
    bool is_graded = is_covered || (HAS_ATMOSPHERE + HAS_FLOOR != 0 && color.b > 1e-4 && color.b < 0.999);
    float dither = DITHER != 0 && is_graded ? dither_at(pixel) : 0.0;
    // A PNG's colours are not premultiplied, so they are divided by the alpha that it will hold. A shadow on a
    // transparent background is all alpha, so that is dithered too.
    float alpha_dither = is_covered || color.a == 0.0 ? 0.0 : 250.0 * (1.0 - color.a) * dither_at(pixel);
    float alpha = BACKGROUND == BACKGROUND_TRANSPARENT ? round(255.0 * color.a + alpha_dither) / 255.0 : 1.0;
    write_color(ENCODE != 0 ? vec4(encode_srgb(color.rgb / max(alpha, 1e-3)) + dither, alpha) : color);
}

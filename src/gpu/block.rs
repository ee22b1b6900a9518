//! Uniform blocks, declared once for both Rust and GLSL and laid out by the std140 rules.

use glam::{IVec4, Mat3, Mat4, Vec2, Vec3, Vec4};

/// A type that can be a member of a uniform block.
pub(crate) trait Member {
    const ALIGNMENT: usize;

    fn declaration(name: &str) -> String;

    fn append(&self, bytes: &mut Vec<u8>);

    fn append_aligned(&self, bytes: &mut Vec<u8>) {
        bytes.resize(bytes.len().next_multiple_of(Self::ALIGNMENT), 0);
        self.append(bytes);
    }
}

macro_rules! members {
    ($($type:ty: $glsl:literal, $alignment:literal, $value:ident => $stored:expr;)+) => {$(
        impl Member for $type {
            const ALIGNMENT: usize = $alignment;

            fn declaration(name: &str) -> String {
                format!("{} {name}", $glsl)
            }

            fn append(&self, bytes: &mut Vec<u8>) {
                let $value = *self;
                bytes.extend_from_slice(bytemuck::bytes_of(&$stored));
            }
        }
    )+};
}

members! {
    bool: "bool", 4, value => u32::from(value);
    i32: "int", 4, value => value;
    f32: "float", 4, value => value;
    Vec2: "vec2", 8, value => value;
    Vec3: "vec3", 16, value => value;
    Vec4: "vec4", 16, value => value;
    IVec4: "ivec4", 16, value => value;
    Mat3: "mat3", 16, value => [value.x_axis, value.y_axis, value.z_axis].map(|column| column.extend(0.0));
    Mat4: "mat4", 16, value => value;
}

impl<T: Member, const N: usize> Member for [T; N] {
    const ALIGNMENT: usize = 16;

    fn declaration(name: &str) -> String {
        T::declaration(&format!("{name}[{N}]"))
    }

    fn append(&self, bytes: &mut Vec<u8>) {
        for element in self {
            element.append(bytes);
            bytes.resize(bytes.len().next_multiple_of(Self::ALIGNMENT), 0);
        }
    }
}

/// A struct that shaders read as a uniform block. [`uniform_block!`] implements it.
pub(crate) trait UniformBlock {
    const NAME: &'static str;

    /// The block's declaration, with its members' comments.
    fn glsl() -> String;

    fn bytes(&self) -> Vec<u8>;
}

/// Declares a struct that shaders see as a uniform block with the given instance name.
macro_rules! uniform_block {
    ($(#[$meta:meta])* $name:ident as $instance:ident { $($(#[doc = $doc:literal])* $field:ident: $type:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub(crate) struct $name {
            $($(#[doc = $doc])* pub $field: $type,)+
        }

        impl $crate::gpu::UniformBlock for $name {
            const NAME: &'static str = stringify!($name);

            fn glsl() -> String {
                let mut text = format!("layout(std140) uniform {} {{\n", Self::NAME);
                $(
                    $(text += concat!("    //", $doc, "\n");)*
                    text += &format!("    {};\n", <$type as $crate::gpu::Member>::declaration(stringify!($field)));
                )+
                text + concat!("} ", stringify!($instance), ";\n")
            }

            fn bytes(&self) -> Vec<u8> {
                let mut bytes = Vec::new();
                $($crate::gpu::Member::append_aligned(&self.$field, &mut bytes);)+
                bytes.resize(bytes.len().next_multiple_of(16), 0);
                bytes
            }
        }
    };
}

pub(crate) use uniform_block;

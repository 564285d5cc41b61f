//! The kernels of VOLK 2.5 to 3.3 that take a number of points, but for two deprecated ones.

use std::sync::atomic::AtomicUsize;

use super::{Variant, counting};

macro_rules! kernels {
    ($($name:ident: $points_at:tt, $ops:literal, $bytes:literal;)+) => {
        #[allow(non_camel_case_types)]
        enum Position {
            $($name,)+
        }

        pub const VARIANTS: usize = 3 * [$(Position::$name),+].len();

        pub static KERNELS: &[[&Variant; 3]] = &[$([
            kernels!(@variant $name, 0, "", $points_at, $ops, $bytes),
            kernels!(@variant $name, 1, "_a", $points_at, $ops, $bytes),
            kernels!(@variant $name, 2, "_u", $points_at, $ops, $bytes),
        ]),+];
    };
    (@variant $name:ident, $nth:literal, $suffix:literal, $points_at:tt, $ops:literal, $bytes:literal) => {{
        const NUMBER: usize = 3 * Position::$name as usize + $nth;
        static VARIANT: Variant = Variant {
            name: concat!(stringify!($name), $suffix),
            number: NUMBER,
            points_at: $points_at,
            ops_per_point: $ops,
            bytes_per_point: $bytes,
            wrapper: counting::wrapper!(VARIANT, NUMBER, $points_at),
            variable: AtomicUsize::new(0),
            kernel: AtomicUsize::new(0),
        };
        &VARIANT
    }};
}

// Each entry has the position of the number of points among the arguments that are no floats, and
// the operations and the bytes for each point. They are counted as for sigprof's own operations.
kernels! {
    volk_16i_32fc_dot_prod_32fc: 3, 4, 10;
    volk_16i_convert_8i: 2, 0, 3;
    volk_16i_max_star_16i: 2, 1, 2;
    volk_16i_max_star_horizontal_16i: 2, 1, 3;
    volk_16i_s32f_convert_32f: 2, 1, 6;
    volk_16i_x2_add_saturated_16i: 3, 1, 6;
    volk_16i_x4_quad_max_star_16i: 5, 3, 10;
    volk_16ic_convert_32fc: 2, 0, 12;
    volk_16ic_deinterleave_16i_x2: 3, 0, 8;
    volk_16ic_deinterleave_real_16i: 2, 0, 6;
    volk_16ic_deinterleave_real_8i: 2, 0, 5;
    volk_16ic_magnitude_16i: 2, 13, 6;
    volk_16ic_s32f_deinterleave_32f_x2: 3, 2, 12;
    volk_16ic_s32f_deinterleave_real_32f: 2, 1, 8;
    volk_16ic_s32f_magnitude_32f: 2, 13, 8;
    volk_16ic_x2_dot_prod_16ic: 3, 8, 8;
    volk_16ic_x2_multiply_16ic: 3, 6, 12;
    volk_16u_byteswap: 1, 0, 4;
    volk_16u_x2_add_saturated_16u: 3, 1, 6;
    volk_32f_64f_add_64f: 3, 1, 20;
    volk_32f_64f_multiply_64f: 3, 1, 20;
    volk_32f_accumulator_s32f: 2, 1, 4;
    volk_32f_acos_32f: 2, 0, 8;
    volk_32f_asin_32f: 2, 0, 8;
    volk_32f_atan_32f: 2, 0, 8;
    volk_32f_binary_slicer_32i: 2, 0, 8;
    volk_32f_binary_slicer_8i: 2, 0, 5;
    volk_32f_convert_64f: 2, 0, 12;
    volk_32f_cos_32f: 2, 1, 8;
    volk_32f_exp_32f: 2, 0, 8;
    volk_32f_expfast_32f: 2, 0, 8;
    volk_32f_index_max_16u: 2, 1, 4;
    volk_32f_index_max_32u: 2, 1, 4;
    volk_32f_index_min_16u: 2, 1, 4;
    volk_32f_index_min_32u: 2, 1, 4;
    volk_32f_invsqrt_32f: 2, 1, 8;
    volk_32f_log2_32f: 2, 0, 8;
    volk_32f_reciprocal_32f: 2, 1, 8;
    volk_32f_s32f_32f_fm_detect_32f: 3, 2, 8;
    volk_32f_s32f_add_32f: 2, 1, 8;
    volk_32f_s32f_calc_spectral_noise_floor_32f: 2, 2, 4;
    volk_32f_s32f_convert_16i: 2, 1, 6;
    volk_32f_s32f_convert_32i: 2, 1, 8;
    volk_32f_s32f_convert_8i: 2, 1, 5;
    volk_32f_s32f_multiply_32f: 2, 1, 8;
    volk_32f_s32f_normalize: 1, 1, 8;
    volk_32f_s32f_power_32f: 2, 0, 8;
    volk_32f_s32f_s32f_mod_range_32f: 2, 0, 8;
    volk_32f_s32f_stddev_32f: 2, 2, 4;
    volk_32f_s32f_x2_clamp_32f: 2, 2, 8;
    volk_32f_s32f_x2_convert_8u: 2, 2, 5;
    volk_32f_sin_32f: 2, 1, 8;
    volk_32f_sincos_32f_x2: 3, 2, 12;
    volk_32f_sqrt_32f: 2, 1, 8;
    volk_32f_stddev_and_mean_32f_x2: 3, 3, 4;
    volk_32f_tan_32f: 2, 1, 8;
    volk_32f_tanh_32f: 2, 0, 8;
    volk_32f_x2_add_32f: 3, 1, 12;
    volk_32f_x2_divide_32f: 3, 1, 12;
    volk_32f_x2_dot_prod_16i: 3, 2, 8;
    volk_32f_x2_dot_prod_32f: 3, 2, 8;
    volk_32f_x2_interleave_32fc: 3, 0, 16;
    volk_32f_x2_max_32f: 3, 1, 12;
    volk_32f_x2_min_32f: 3, 1, 12;
    volk_32f_x2_multiply_32f: 3, 1, 12;
    volk_32f_x2_pow_32f: 3, 0, 12;
    volk_32f_x2_s32f_interleave_16ic: 3, 2, 12;
    volk_32f_x2_subtract_32f: 3, 1, 12;
    volk_32f_x3_sum_of_poly_32f: 4, 12, 4;
    volk_32fc_32f_add_32fc: 3, 1, 20;
    volk_32fc_32f_dot_prod_32fc: 3, 4, 12;
    volk_32fc_32f_multiply_32fc: 3, 2, 20;
    volk_32fc_accumulator_s32fc: 2, 2, 8;
    volk_32fc_conjugate_32fc: 2, 1, 16;
    volk_32fc_convert_16ic: 2, 0, 12;
    volk_32fc_deinterleave_32f_x2: 3, 0, 16;
    volk_32fc_deinterleave_64f_x2: 3, 0, 24;
    volk_32fc_deinterleave_imag_32f: 2, 0, 12;
    volk_32fc_deinterleave_real_32f: 2, 0, 12;
    volk_32fc_deinterleave_real_64f: 2, 0, 16;
    volk_32fc_index_max_16u: 2, 4, 8;
    volk_32fc_index_max_32u: 2, 4, 8;
    volk_32fc_index_min_16u: 2, 4, 8;
    volk_32fc_index_min_32u: 2, 4, 8;
    volk_32fc_magnitude_32f: 2, 13, 12;
    volk_32fc_magnitude_squared_32f: 2, 3, 12;
    volk_32fc_s32f_atan2_32f: 2, 1, 12;
    volk_32fc_s32f_deinterleave_real_16i: 2, 1, 10;
    volk_32fc_s32f_magnitude_16i: 2, 13, 10;
    volk_32fc_s32f_power_32fc: 2, 0, 16;
    volk_32fc_s32f_power_spectrum_32f: 2, 6, 12;
    volk_32fc_s32f_x2_power_spectral_density_32f: 2, 6, 12;
    volk_32fc_s32fc_multiply2_32fc: 3, 6, 16;
    volk_32fc_s32fc_multiply_32fc: 2, 6, 16;
    volk_32fc_s32fc_x2_rotator2_32fc: 4, 12, 16;
    volk_32fc_s32fc_x2_rotator_32fc: 3, 12, 16;
    volk_32fc_x2_add_32fc: 3, 2, 24;
    volk_32fc_x2_conjugate_dot_prod_32fc: 3, 8, 16;
    volk_32fc_x2_divide_32fc: 3, 6, 24;
    volk_32fc_x2_dot_prod_32fc: 3, 8, 16;
    volk_32fc_x2_multiply_32fc: 3, 6, 24;
    volk_32fc_x2_multiply_conjugate_32fc: 3, 6, 24;
    volk_32fc_x2_s32f_square_dist_scalar_mult_32f: 3, 6, 12;
    volk_32fc_x2_s32fc_multiply_conjugate_add2_32fc: 4, 8, 24;
    volk_32fc_x2_s32fc_multiply_conjugate_add_32fc: 3, 8, 24;
    volk_32fc_x2_square_dist_32f: 3, 5, 12;
    volk_32i_s32f_convert_32f: 2, 1, 8;
    volk_32i_x2_and_32i: 3, 0, 12;
    volk_32i_x2_or_32i: 3, 0, 12;
    volk_32u_byteswap: 1, 0, 8;
    volk_32u_reverse_32u: 2, 0, 8;
    volk_64f_convert_32f: 2, 0, 12;
    volk_64f_x2_add_64f: 3, 1, 24;
    volk_64f_x2_dot_prod_64f: 3, 2, 16;
    volk_64f_x2_max_64f: 3, 1, 24;
    volk_64f_x2_min_64f: 3, 1, 24;
    volk_64f_x2_multiply_64f: 3, 1, 24;
    volk_64u_byteswap: 1, 0, 16;
    volk_8i_convert_16i: 2, 0, 3;
    volk_8i_s32f_convert_32f: 2, 1, 5;
    volk_8i_x2_add_saturated_8i: 3, 1, 3;
    volk_8ic_deinterleave_16i_x2: 3, 0, 6;
    volk_8ic_deinterleave_real_16i: 2, 0, 4;
    volk_8ic_deinterleave_real_8i: 2, 0, 3;
    volk_8ic_s32f_deinterleave_32f_x2: 3, 2, 10;
    volk_8ic_s32f_deinterleave_real_32f: 2, 1, 6;
    volk_8ic_x2_multiply_conjugate_16ic: 3, 6, 8;
    volk_8ic_x2_s32f_multiply_conjugate_32fc: 3, 8, 12;
    volk_8u_x2_add_saturated_8u: 3, 1, 3;
    volk_8u_x4_conv_k7_r2_8u: 4, 0, 10;
}

#[cfg(test)]
mod tests {
    #[test]
    #[ignore = "needs the headers of VOLK"]
    fn the_points_are_where_the_headers_of_volk_have_them() {
        let types = std::fs::read_to_string("/usr/include/volk/volk_typedefs.h").unwrap();
        let mut checked = 0;
        for line in types
            .lines()
            .filter_map(|it| it.strip_prefix("typedef void (*p_"))
        {
            let (name, arguments) = line.trim_end_matches(");").split_once(")(").unwrap();
            let Some(variant) = super::super::find(&format!("volk_{name}")) else {
                let left_out = [
                    "puppet", "polar", "popcnt", "branch_4", "null", "permute", "x5",
                ];
                assert!(left_out.iter().any(|it| name.contains(it)), "{name}");
                continue;
            };
            let is_float = |it: &&str| it.ends_with("float") || it.ends_with("lv_32fc_t");
            let (floats, words): (Vec<_>, Vec<_>) =
                arguments.split(',').map(str::trim).partition(is_float);
            let first_number = words.iter().position(|it| !it.ends_with('*'));
            assert_eq!(first_number, Some(variant.points_at), "{name}");
            assert!(words.len() <= 7 && floats.len() <= 2, "{name}");
            checked += 1;
        }
        assert!(checked > 100);
    }
}

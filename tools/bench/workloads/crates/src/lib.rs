//! The driver fills `input` with a picture and calls `setup` once. Then it times each `run_PART`, and hashes its output.

mod drawing;

use std::sync::{Arc, Mutex, OnceLock};

use base64::engine::general_purpose::STANDARD as BASE64;
use base64::Engine;
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::imageops::{self, FilterType};
use image::{DynamicImage, ExtendedColorType, ImageEncoder, ImageFormat, RgbImage, RgbaImage};
use miniz_oxide::{deflate::compress_to_vec_zlib, inflate::decompress_to_vec_zlib};
use ndarray::Array2;
use rustfft::{num_complex::Complex32, Fft, FftPlanner, FftPlannerScalar};

const FFT_LENGTH: usize = 2048;

/// The picture, in each form that a part starts from.
struct Inputs {
    rgba: RgbaImage,
    rgb: RgbImage,
    dynamic_rgba: DynamicImage,
    dynamic_rgb: DynamicImage,
    pixmap: tiny_skia::Pixmap,
    png: Vec<u8>,
    jpeg: Vec<u8>,
    base64: String,
    zlib: Vec<u8>,
    signal: Vec<Complex32>,
    simd_fft: Arc<dyn Fft<f32>>,
    scalar_fft: Arc<dyn Fft<f32>>,
    matrix: Array2<f32>,
}

static PICTURE: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static INPUTS: OnceLock<Inputs> = OnceLock::new();
static OUTPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

#[no_mangle]
pub extern "C" fn input(length: usize) -> *mut u8 {
    let mut picture = PICTURE.lock().unwrap();
    picture.resize(length, 0);
    picture.as_mut_ptr()
}

#[no_mangle]
pub extern "C" fn out_ptr() -> *const u8 {
    OUTPUT.lock().unwrap().as_ptr()
}

#[no_mangle]
pub extern "C" fn out_len() -> usize {
    OUTPUT.lock().unwrap().len()
}

#[no_mangle]
pub extern "C" fn setup(width: u32, height: u32) {
    let bytes = PICTURE.lock().unwrap();
    let rgba = RgbaImage::from_raw(width, height, bytes.clone()).unwrap();
    let dynamic_rgba = DynamicImage::ImageRgba8(rgba.clone());
    let rgb = dynamic_rgba.to_rgb8();
    let sample = |pair: &[u8]| Complex32::new(f32::from(pair[0]) - 128.0, f32::from(pair[1]) - 128.0);
    INPUTS.get_or_init(|| Inputs {
        dynamic_rgb: DynamicImage::ImageRgb8(rgb.clone()),
        pixmap: drawing::pixmap_of(&rgba),
        png: encode_png(&rgba),
        jpeg: encode_jpeg(&rgb),
        base64: BASE64.encode(&*bytes),
        zlib: compress_to_vec_zlib(&bytes, 1),
        signal: bytes.chunks(2).take(64 * FFT_LENGTH).map(sample).collect(),
        simd_fft: FftPlanner::new().plan_fft_forward(FFT_LENGTH),
        scalar_fft: FftPlannerScalar::new().plan_fft_forward(FFT_LENGTH),
        matrix: Array2::from_shape_fn((256, 256), |(row, column)| f32::from(bytes[256 * row + column]) / 255.0),
        rgba,
        rgb,
        dynamic_rgba,
    });
}

macro_rules! parts {
    ($inputs:ident; $($name:ident => $output:expr;)*) => {$(
        #[no_mangle]
        pub extern "C" fn $name() {
            let $inputs = INPUTS.get().unwrap();
            *OUTPUT.lock().unwrap() = $output;
        }
    )*};
}

parts! {
    inputs;
    run_resize_lanczos => imageops::resize(&inputs.rgba, 300, 200, FilterType::Lanczos3).into_raw();
    run_resize_up_rgb => imageops::resize(&inputs.rgb, 640, 480, FilterType::Triangle).into_raw();
    run_thumbnail => imageops::thumbnail(&inputs.rgba, 128, 96).into_raw();
    run_blur => inputs.dynamic_rgba.blur(2.0).into_bytes();
    run_fast_blur => imageops::fast_blur(&inputs.rgba, 3.0).into_raw();
    run_to_luma => inputs.dynamic_rgba.to_luma8().into_raw();
    run_rgb_to_rgba => inputs.dynamic_rgb.to_rgba8().into_raw();
    run_rgba_to_rgb => inputs.dynamic_rgba.to_rgb8().into_raw();
    run_to_f32 => bytes_of(inputs.dynamic_rgba.to_rgba32f().as_raw());
    run_brighten => imageops::brighten(&inputs.rgba, 20).into_raw();
    run_contrast => imageops::contrast(&inputs.rgba, 20.0).into_raw();
    run_overlay => overlaid(&inputs.rgba);
    run_png_encode => encode_png(&inputs.rgba);
    run_png_decode => decode(&inputs.png, ImageFormat::Png);
    run_jpeg_encode => encode_jpeg(&inputs.rgb);
    run_jpeg_decode => decode(&inputs.jpeg, ImageFormat::Jpeg);
    run_skia_paths => drawing::circles(inputs.rgba.as_raw());
    run_skia_image => drawing::rotated(&inputs.pixmap);
    run_fft_simd => spectrum(&*inputs.simd_fft, &inputs.signal);
    run_fft_auto => spectrum(&*inputs.scalar_fft, &inputs.signal);
    run_matmul => bytes_of(inputs.matrix.dot(&inputs.matrix).as_slice().unwrap());
    run_blake3 => blake3::hash(inputs.rgba.as_raw()).as_bytes().to_vec();
    run_b64_encode => BASE64.encode(inputs.rgba.as_raw()).into_bytes();
    run_b64_decode => BASE64.decode(&inputs.base64).unwrap();
    run_deflate => compress_to_vec_zlib(inputs.rgba.as_raw(), 1);
    run_inflate => decompress_to_vec_zlib(&inputs.zlib).unwrap();
}

fn bytes_of<T: bytemuck::Pod>(values: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

fn encode_png(image: &RgbaImage) -> Vec<u8> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(image, image.width(), image.height(), ExtendedColorType::Rgba8).unwrap();
    file
}

fn encode_jpeg(image: &RgbImage) -> Vec<u8> {
    let mut file = Vec::new();
    JpegEncoder::new_with_quality(&mut file, 85).encode_image(image).unwrap();
    file
}

fn decode(file: &[u8], format: ImageFormat) -> Vec<u8> {
    image::load_from_memory_with_format(file, format).unwrap().into_bytes()
}

fn overlaid(image: &RgbaImage) -> Vec<u8> {
    let mut bottom = image.clone();
    imageops::overlay(&mut bottom, image, 7, 9);
    bottom.into_raw()
}

fn spectrum(fft: &dyn Fft<f32>, signal: &[Complex32]) -> Vec<u8> {
    let mut buffer = signal.to_vec();
    fft.process(&mut buffer);
    bytes_of(&buffer)
}

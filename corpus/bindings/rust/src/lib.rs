//! Safe wrappers around Tessel's C interface.

use std::ffi::c_void;

mod ffi {
    use std::ffi::c_void;

    extern "C" {
        pub fn tessel_contiguous(tensor: *const c_void) -> *mut c_void;
        pub fn tessel_numel(tensor: *const c_void) -> i64;
        pub fn tessel_free(tensor: *mut c_void);
    }
}

/// Something whose elements can be packed into one run of memory.
pub trait Contiguous {
    fn contiguous(&self) -> Self;
}

/// An owned handle to a native tensor.
pub struct Tensor {
    raw: *mut c_void,
}

impl Tensor {
    pub fn numel(&self) -> usize {
        unsafe { ffi::tessel_numel(self.raw) as usize }
    }
}

impl Contiguous for Tensor {
    fn contiguous(&self) -> Self {
        let raw = unsafe { ffi::tessel_contiguous(self.raw) };
        Tensor { raw }
    }
}

impl Drop for Tensor {
    fn drop(&mut self) {
        unsafe { ffi::tessel_free(self.raw) }
    }
}

pub fn pack_all<T: Contiguous>(items: &[T]) -> Vec<T> {
    items.iter().map(|item| item.contiguous()).collect()
}

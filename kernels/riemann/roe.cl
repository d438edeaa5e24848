// Roe's flux; see physics/roe_flux.cl.
INLINE void riemann_flux(const T ul[VARS], const T ur[VARS], const T n[DIMS], T flux[VARS]) {
    roe_flux(ul, ur, n, 1, flux);
}

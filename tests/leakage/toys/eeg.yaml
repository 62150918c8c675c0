band_power: {}
riemann: {}

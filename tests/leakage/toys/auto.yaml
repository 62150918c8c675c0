auto: {}

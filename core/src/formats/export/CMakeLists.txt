target_sources(zeropoint_formats PRIVATE
)

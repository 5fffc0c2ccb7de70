# What a pip install does first: it cannot count on any library, and its wheel should need none.
option(ZEROPOINT_FETCH_LIBRARIES "Get the pinned libraries from conda-forge" ON)

if(ZEROPOINT_FETCH_LIBRARIES)
  set(prefix ${PROJECT_BINARY_DIR}/libraries)
  file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/libraries.txt pins)
  message(STATUS "Fetching from conda-forge: ${pins}")
  execute_process(RESULT_VARIABLE failed COMMAND
    ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/native/python/fetch_libraries.py ${prefix} ${pins})
  if(failed)
    message(WARNING "The libraries could not be fetched, so this machine's own must do.")
  else()
    list(PREPEND CMAKE_PREFIX_PATH ${prefix})
    set(ZLIB_USE_STATIC_LIBS ON)
  endif()
endif()

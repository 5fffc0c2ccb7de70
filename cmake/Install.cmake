# `cmake --install` and CPack: the libraries, their headers, the command line, and what
# find_package(zeropoint) reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/zeropoint)

# Each library has its own file of targets, so that the core can be found where zlib cannot.
foreach(library core formats)
  if(TARGET zeropoint_${library})
    install(TARGETS zeropoint_${library} EXPORT zeropoint-${library}
      INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT zeropoint-${library} NAMESPACE zeropoint:: DESTINATION ${config_folder})
  endif()
endforeach()
install(DIRECTORY core/include/zeropoint TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(TARGET zeropoint_cli)
  install(TARGETS zeropoint_cli)
endif()

configure_package_config_file(cmake/zeropoint-config.cmake.in zeropoint-config.cmake
  INSTALL_DESTINATION ${config_folder})
write_basic_package_version_file(zeropoint-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/zeropoint-config.cmake
  ${PROJECT_BINARY_DIR}/zeropoint-config-version.cmake
  DESTINATION ${config_folder}
)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME zeropoint-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()

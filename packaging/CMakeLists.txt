# What is installed beside the programs. The component "cli" is what a server needs, and "window" is the rest.
set(manual ${CMAKE_INSTALL_DATAROOTDIR}/doc/npu-workbench)
file(GLOB top_pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md)
install(TARGETS npuwb COMPONENT cli)
install(FILES ${top_pages} ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${manual} COMPONENT cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${manual} COMPONENT cli)

# These run the programs, so they wait for the installation: building the two targets is then enough.
install(CODE "
    set(VERSION ${PROJECT_VERSION})
    set(man_folder [[${CMAKE_INSTALL_MANDIR}]])
    set(completion_folder [[${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions]])
    set(emulator [[${CMAKE_CROSSCOMPILING_EMULATOR}]])
    include([[${CMAKE_CURRENT_SOURCE_DIR}/describe_programs.cmake]])" ALL_COMPONENTS)
install(CODE "describe_command_line([[$<TARGET_FILE:npuwb>]])" COMPONENT cli)

if(NPUWB_GUI)
    set(data ${CMAKE_INSTALL_DATAROOTDIR})
    install(TARGETS npu-workbench COMPONENT window)
    install(CODE "describe_window([[$<TARGET_FILE:npu-workbench>]])" COMPONENT window)
    install(FILES desktop/npu-workbench.desktop DESTINATION ${data}/applications COMPONENT window)
    install(FILES desktop/npu-workbench.xml DESTINATION ${data}/mime/packages COMPONENT window)
    install(FILES desktop/example.npu_workbench.NpuWorkbench.metainfo.xml DESTINATION ${data}/metainfo COMPONENT window)
    install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/npu-workbench.svg
        DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT window)
endif()

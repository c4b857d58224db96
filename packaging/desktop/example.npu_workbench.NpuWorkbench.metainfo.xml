<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <!-- The project has no domain of its own; .example is reserved and belongs to nobody. -->
  <id>example.npu_workbench.NpuWorkbench</id>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <name>NPU Workbench</name>
  <summary>Move TensorFlow code to Ascend NPUs, and check the result</summary>
  <summary xml:lang="zh_CN">将 TensorFlow 代码迁移到昇腾 NPU，并检验结果</summary>
  <description>
    <p>
      NPU Workbench checks a server's CANN and TensorFlow stack, ports scripts with a review of each change, compares
      NPU results with a CPU reference, names the operator at fault, and verifies auto-fusion.
    </p>
    <p xml:lang="zh_CN">
      NPU Workbench 可检查服务器的 CANN 与 TensorFlow 软件栈，迁移脚本并逐项审阅修改，将 NPU 结果与 CPU 标杆比对，定位问题算子，并验证自动融合。
    </p>
    <p>Its analyses need no NPU, CANN or Python, and each result exports as a PDF.</p>
    <p xml:lang="zh_CN">各项分析无需 NPU、CANN 或 Python，每个结果都可导出为 PDF。</p>
  </description>
  <launchable type="desktop-id">npu-workbench.desktop</launchable>
  <provides>
    <binary>npu-workbench</binary>
    <binary>npuwb</binary>
    <mediatype>application/x-npu-workbench-project</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.2.0" date="2027-01-01"/>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>

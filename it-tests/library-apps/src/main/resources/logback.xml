<configuration>
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>app.log</file>
    <encoder>
      <pattern>%date{yyyy-MM-dd'T'HH:mm:ss.SSSX, UTC} %level %logger %message%n</pattern>
    </encoder>
  </appender>
  <appender name="async" class="ch.qos.logback.classic.AsyncAppender">
    <discardingThreshold>0</discardingThreshold>
    <maxFlushTime>0</maxFlushTime>
    <appender-ref ref="file"/>
  </appender>
  <root level="info">
    <appender-ref ref="async"/>
  </root>
</configuration>
